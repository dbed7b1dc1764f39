"""Writes the MAT files and workbooks beside it, so that the tests read what these libraries really save.

It needs numpy, scipy, openpyxl and xlsxwriter. Most files hold u = 10 x + t at x = 0, 0.5, 1 and t = 2, 4.
"""
import datetime

import numpy as np
import openpyxl
import scipy.io
import scipy.sparse
import xlsxwriter

x, t = np.array([0, 0.5, 1]), np.array([2, 4])
X, T = np.meshgrid(x, t, indexing="ij")
u = 10 * X + T
rows = np.column_stack([X.ravel(), T.ravel(), u.ravel()])

others = {"label": "text", "cells": np.array([1, "a"], dtype=object), "sparse": scipy.sparse.eye(2, format="csc")}
scipy.io.savemat("grid.mat", {**others, "x": x, "t": t.astype("u1"), "u": u})
scipy.io.savemat("compressed.mat", {"U": u.T.astype("f4"), "x": x, "t": t}, do_compression=True, oned_as="column")
run = {"note": "text", "none": [], "axes": {"x": x, "t": t}, "uu": -u + 1j * u, "rows": rows}
scipy.io.savemat("struct.mat", {"run": run}, do_compression=True)

np.savez_compressed("complex.npz", x=x, t=t.astype("f2"), uu=np.asfortranarray(-u + 1j * u, ">c8"))
with open("version3.npy", "wb") as file:
    np.lib.format.write_array(file, rows, version=(3, 0))

# A logbook: notes first, then a title, a header with a line break, units, and a remark beside the table.
book = openpyxl.Workbook()
book["Sheet"].append(["Measured with probe", 2])
sheet = book.create_sheet("Run 1")
for line in [["Run 1"], [], ["x\n(m)", "t", "u"], [None, "s", "K"], *rows.tolist()]:
    sheet.append(line)
sheet["A7"].number_format = "0"
sheet["E3"], sheet["E6"], sheet["E13"] = "remarks", "probe moved", "end of run"
old = book.create_sheet("Old")
old.sheet_state = "hidden"
for line in [["x", "t", "u"], [0, 1, 2]]:
    old.append(line)
book.save("openpyxl.xlsx")

book = openpyxl.Workbook()
for line in [["x", "clock", "day", "twice"], [1, datetime.time(0, 1, 30), datetime.date(2024, 3, 1), "=2*A2"]]:
    book["Sheet"].append(line)
book.save("unusable.xlsx")

with xlsxwriter.Workbook("xlsxwriter.xlsx") as written:
    named, bare, gaps = (written.add_worksheet(name) for name in ["named", "bare", "gaps"])
    named.write_row("B2", ["t", "x", "u", "pending"])
    for i, (x_i, t_i, u_i) in enumerate(rows):
        named.write_row(i + 2, 1, [t_i, x_i])
        named.write_formula(i + 2, 3, f"=10*C{i + 3}+B{i + 3}", None, u_i)
        named.write_formula(i + 2, 4, f"=2*D{i + 3}")
        bare.write_row(i, 0, [x_i, t_i, u_i])
    gaps.write_row(0, 0, ["s", "w"])
    gaps.write_column(1, 0, [1 / 3, 2, 3, 4])
    gaps.write_formula(1, 1, "=1/0", None, "#DIV/0!")
    gaps.write_formula(2, 1, "=NA()", None, "#N/A")
    gaps.write_string(4, 1, "1.5")
