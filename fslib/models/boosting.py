"""LightGBM, imported only when it is asked for."""

from typing import Any

from fslib.errors import InputError


def boosting(kind: str, seed: int, least_rows: int = 1) -> Any:
    try:
        import lightgbm
    except (ImportError, OSError) as error:
        raise InputError(
            f"boosting needs LightGBM, which cannot be loaded: {error}. Install lightgbm, and the system's "
            "OpenMP library (libgomp1 on Debian)."
        ) from error
    # With its defaults it could not split a table of under 40 rows, nor a category of under 200.
    return getattr(lightgbm, kind)(
        min_child_samples=max(least_rows, 5),
        reg_lambda=least_rows - 1.0,  # a rare class has so little curvature that steps would overshoot
        min_data_per_group=5,
        importance_type="gain",
        force_col_wise=True,
        n_jobs=1,
        random_state=seed,
        verbose=-1,
    )
