import networkx as nx
from hypothesis import given
from hypothesis import strategies as st

from fontnet.core.union_find import group_connected


@given(st.lists(st.tuples(st.integers(0, 12), st.integers(0, 12))))
def test_groups_match_networkx(pairs):
    graph = nx.Graph(pairs)
    groups = {element: sorted(group) for element, group in group_connected(pairs).items()}
    assert groups == {node: sorted(nx.node_connected_component(graph, node)) for node in graph}
