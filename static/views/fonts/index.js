// The views about fonts, by the value of the URL's `view` parameter.

import collections from "./collections.js";
import details from "./details.js";
import duplicates from "./duplicates.js";
import excluded from "./excluded.js";
import filter from "./filter.js";
import interpolation from "./interpolation.js";
import shortlist from "./shortlist.js";

export default {
  font: details,
  between: interpolation,
  fonts: collections,
  aside: excluded,
  duplicates,
  filter,
  shortlist,
};
