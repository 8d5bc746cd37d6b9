format: jb-book
root: book/index
parts:
  - caption: Foundations
    chapters:
      - file: notebooks/01_theory
  - caption: The thesis, reproduced
    chapters:
      - file: notebooks/02_datasets
      - file: notebooks/03_runtime
      - file: notebooks/04_statistics
      - file: notebooks/05_guidelines
  - caption: What holds
    chapters:
      - file: notebooks/06_audit
      - file: notebooks/07_scorecard
      - file: book/explorer
  - caption: Beyond filters
    chapters:
      - file: notebooks/08_search
      - file: notebooks/09_clustering
  - caption: What to use now
    chapters:
      - file: notebooks/10_selection_today
      - file: notebooks/11_multiclass_loss
  - caption: Beyond prediction
    chapters:
      - file: notebooks/12_false_discoveries
      - file: notebooks/13_no_labels
  - caption: Use it
    chapters:
      - file: notebooks/14_your_data
      - file: book/your-selector
      - file: book/reproducing
      - file: book/teaching
  - caption: Reference
    chapters:
      - file: book/glossary
      - file: book/notation
      - file: book/tables
      - file: book/api
      - file: book/bibliography
