// The views about images and drawings, by the value of the URL's `view` parameter.

import drawingPad from "./drawing_pad.js";
import examples from "./examples.js";
import identify from "./identify.js";

export default { picture: identify, draw: drawingPad, taught: examples };
