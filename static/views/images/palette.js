// The colours that tell fonts, strokes and components apart.

import { getHueColor, HUE_COUNT } from "../../store/theme.js";

export const getPaletteColor = (index) => getHueColor(index % HUE_COUNT);
