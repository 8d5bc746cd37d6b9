"""The wide tables, as Li et al. (2017) prepared them for scikit-feature. ``wide.csv`` credits each."""

from pathlib import Path

import pandas as pd
from scipy.io import loadmat
from sklearn.datasets import get_data_home

from fslib.data import openml
from fslib.errors import InputError

SOURCE = (
    "https://raw.githubusercontent.com/jundongl/scikit-feature/"
    "48cffad4e88ff4b9d2f1c7baffb314d1b3303792/skfeature/data/"
)
FILES = Path(__file__).with_name("wide.csv")


def download(key: str) -> pd.DataFrame:
    """The table with its class last. The file is checked against its hash, and cached."""
    import pooch  # slow to import

    file, sha256 = pd.read_csv(FILES, index_col="dataset").loc[key, ["file", "sha256"]]
    pooch.get_logger().setLevel("WARNING")
    downloader = pooch.HTTPDownloader(timeout=openml.TIMEOUT)
    try:
        path = pooch.retrieve(
            SOURCE + file, sha256, file, Path(get_data_home(), "fslib"), downloader=downloader
        )
    except (OSError, ValueError) as error:
        raise InputError(
            f"Could not get {key} from {SOURCE}{file}: {str(error).rstrip('.')}. Try again later, or give a "
            "mirror folder that has it with --data-dir."
        ) from error
    stored = loadmat(path)
    names = [f"V{number + 1}" for number in range(stored["X"].shape[1])]
    return pd.DataFrame(stored["X"], columns=names).assign(**{"class": stored["Y"].ravel()})
