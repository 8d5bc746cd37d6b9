title: Feature selection, measured
author: the fslib authors
copyright: "2026"
only_build_toc_files: true

execute:
  execute_notebooks: "off"  # the last extension below runs them, with papermill

parse:
  myst_enable_extensions: [colon_fence, deflist, dollarmath]

sphinx:
  config:
    # Listed in full to leave out thebe, which loads from another site.
    extensions:
      - sphinx_copybutton
      - myst_nb
      - jupyter_book
      - sphinx_comments
      - sphinx_external_toc
      - sphinx_design
      - sphinx_book_theme
      - sphinx.ext.autodoc
      - sphinx.ext.napoleon
      - sphinxcontrib.bibtex
      - fslib.book.site.extension
    bibtex_bibfiles: [book/references.bib]
    bibtex_reference_style: author_year
    bibtex_default_style: plain
    numfig_format: {figure: Figure %s, table: Table %s}
    nb_render_markdown_format: myst
    language: en
    smartquotes: false
    myst_heading_anchors: 3
    napoleon_use_ivar: true
    strip_signature_backslash: true  # or order_ loses its underscore
    autodoc_typehints: none
    html_copy_source: false
    html_static_path: [book/static]
    html_css_files: [book.css]
    html_js_files: [guide.js, phone.js, search.js, stepper.js]
    html_context: {default_mode: auto}
    mathjax_path: tex-svg-full.js
    mathjax3_config:
      options: {enableMenu: false}
    html_theme_options:
      use_download_button: false
      navbar_persistent: []
      home_page_in_toc: true
      pygments_light_style: github-light-high-contrast
      pygments_dark_style: github-dark-high-contrast
