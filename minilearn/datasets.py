"""The tables that come with minilearn. In each, the last column is the one to predict."""

import pandas as pd

from minilearn.core.files import shipped_folder


def load_concrete() -> pd.DataFrame:
    """Yeh's 1,030 measured compressive strengths of concrete, with each mix and its age."""
    table = pd.read_csv(shipped_folder("data") / "concrete.csv", encoding="utf-8")
    table.attrs = {
        "source": "Concrete strengths, copyright Prof. I-Cheng Yeh "
        "(Cement and Concrete Research 28(12), 1797–1808, 1998)",
        "simulated": False,
    }
    return table
