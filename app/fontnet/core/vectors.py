"""Operations on arrays whose rows are vectors."""

import numpy as np
from numpy.typing import NDArray


def normalize_rows(rows: NDArray[np.float32]) -> NDArray[np.float32]:
    """Scale each row to length 1. A row of zeros stays so."""
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9))
