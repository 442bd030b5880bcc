"""The enumerated options that every interface offers. This module imports nothing heavy."""

from typing import Literal

# Not `type` statements, which hide the choices from --help and from the API's reference page.
Script = Literal["auto", "latin", "han"]
Method = Literal["combined", "structural", "statistical"]
Metric = Literal["chamfer", "style"]
FigureName = Literal[
    "samples",
    "map",
    "distance",
    "clusters",
    "comparison",
    "path",
    "degrees",
    "hubs",
    "curve",
    "typicals",
]
"""The font-network paper's figures 2 to 11, in order."""
