"""Reading, shaping and writing font files. No other package imports FreeType or HarfBuzz."""
