"""Networks of a collection's faces, and the statistics, figures and exports made from them."""
