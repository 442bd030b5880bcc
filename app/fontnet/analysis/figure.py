"""A drawn figure, which can be saved as SVG or PNG and shows itself in a notebook."""

from dataclasses import dataclass

lazy import resvg_py

_PNG_WIDTH, _NOTEBOOK_WIDTH = 2400, 900


@dataclass(frozen=True)
class Figure:
    name: str
    _document: str

    def svg(self) -> bytes:
        """Return the figure as an SVG file, with its text as outlines."""
        return self._document.encode()

    def png(self, width: int = _PNG_WIDTH) -> bytes:
        """Return the figure as a PNG file that is `width` pixels wide."""
        return bytes(
            resvg_py.svg_to_bytes(
                self._document, width=width, dpi=96, background="#fff", skip_system_fonts=True
            )
        )

    def __repr__(self) -> str:
        return f"<Figure {self.name!r}>"

    def _repr_png_(self) -> bytes:
        return self.png(_NOTEBOOK_WIDTH)
