"""Other people's data, which lies beside the checkout. docs/performance.md says what it is."""

from pathlib import Path

SHARED = Path(__file__).parents[3] / "shared"
WINE = SHARED / "data/tables/winequality-white.csv"
