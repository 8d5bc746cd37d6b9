"""One table, as people save it."""

import csv
import gzip
import io

import numpy as np
import pandas as pd
import xlwt

FRAME = pd.DataFrame(
    {
        "length, cm": [1.5, 2.25, -3.0, 1234.5, 0.125, 6.0],
        "größe": [1.0, np.nan, 3.0, 4.0, 5.0, 6.0],
        "colour": ["red", "blue", "red", "green", "blue", "red"],
        "Class": ["None", "NA", "None", "NA", "None", "NA"],
    }
)
CLEAN, EUROPEAN = FRAME.to_csv(index=False), FRAME.to_csv(index=False, sep=";", decimal=",")


def workbook(engine):
    FRAME.to_excel(file := io.BytesIO(), index=False, engine=engine)
    return file.getvalue()


def old_workbook():
    book, file = xlwt.Workbook(), io.BytesIO()
    page = book.add_sheet("data")
    for (row, column), value in np.ndenumerate(np.vstack([FRAME.columns, FRAME])):
        page.write(row, column, None if pd.isna(value) else value)
    book.save(file)
    return file.getvalue()


FORMS = {
    "table.xlsx": workbook("openpyxl"),
    "table.ods": workbook("odf"),
    "table.xls": old_workbook(),
    "uneven.csv": CLEAN.replace("NA\n", "NA,,\n").replace("None\n", "None\n  \n", 1).encode(),
    "quoted.csv": FRAME.to_csv(index=False, sep="|", quoting=csv.QUOTE_ALL).replace("|", ", ").encode(),
    "r.txt": FRAME.to_csv(sep=" ", na_rep="NA", index_label=False).encode(),
    "database.csv": FRAME.to_csv(index=False, na_rep="\\N").encode(),
    "ledger.csv": CLEAN.replace("-3.0", "($3.00)").replace("1234.5", '"$1,234.50"').encode(),
    "totals.csv": f"{CLEAN}1241.375,19,Total,\n".encode(),
    "twice-saved.csv": FRAME.reset_index(names="Unnamed: 0").to_csv().encode(),
    "index.parquet": FRAME.set_axis(pd.Index([3, 1, 4, 9, 5, 2], name="patient")).to_parquet(),
    "binary.parquet": pd.concat([pd.Series([b"\xff"] * 6, name="key"), FRAME], axis=1).to_parquet(),
    "weka.arff": (
        "@relation t\n@attribute\t'length, cm'\tinteger % so called\n@attribute größe real\n"
        "@attribute colour {red,green,blue}\n@attribute day date 'yyyy-MM-dd'\n"
        "@attribute Class {None,NA}\n@data\n"
        + FRAME.assign(Class="2020-01-01", y=FRAME["Class"]).to_csv(
            index=False, header=False, na_rep="?", sep="\t"
        )
    ).encode(),
    "clean.csv": CLEAN.encode(),
    "european.csv": EUROPEAN.encode("cp1252"),
    "thousands.csv": EUROPEAN.replace("1234,5", "1.234,5").encode(),
    "bom.csv": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "mac.csv": CLEAN.replace("\n", "\r").encode(),
    "utf16.txt": FRAME.to_csv(index=False, sep="\t").encode("utf-16"),
    "spaces.txt": FRAME.to_csv(index=False, sep=" ", na_rep="NA").encode(),
    "sep.csv": f"sep=;\n{EUROPEAN}".encode(),
    "titles.csv": f"Class list for spring,,,\nExported on Monday\n\n{CLEAN}".encode(),
    "gaps.csv": CLEAN.replace("\n", "\n\n,,,\n").encode(),
    "padded.csv": EUROPEAN.replace(";", " ; ").encode(),
    "trailing.csv": CLEAN.replace("\n", ",\n").encode(),
    "index.csv": FRAME.to_csv().encode(),
    "packed.csv.gz": gzip.compress(CLEAN.encode()),
    "table.parquet": FRAME.to_parquet(),
    "table.arff": (
        "@relation t\n@attribute 'length, cm' numeric\n@attribute größe real\n@attribute colour "
        "{red,green,blue}\n"
        "@attribute Class {None,NA}\n@data\n" + FRAME.to_csv(index=False, header=False, na_rep="?")
    ).encode(),
}
