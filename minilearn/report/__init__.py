"""Scores, figures and formulas become a page and its files.

`page` builds any report, `comparison` says what goes into that of `compare`, `latex` writes
tables for a paper, and `folder` puts the files in place without harming the user's own.
"""

from minilearn.report.folder import check_folder, output_folder

__all__ = ["check_folder", "output_folder"]
