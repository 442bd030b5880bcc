"""Character recognition by structural matching (Gao, Ding and Zheng): arrays in, arrays out.

An image becomes a skeleton, straight `segments`, and `candidates` for each of the `stroke_types`.
The `prefilter` shortlists `templates`. `matching` aligns each to the ink by `registration`, assigns
candidates to its strokes by `beam_search`, and evaluates the `mixtures`. `scoring` turns the
`match_features` into a cost. Section numbers refer to the paper.
"""
