"""Read written-back similarities with py2neo, which is no longer maintained but still in many scripts.

supernet similar --write
env $(supernet db env) python examples/read_with_py2neo.py
"""

import os

from py2neo import Graph

auth = os.environ["NEO4J_USERNAME"], os.environ["NEO4J_PASSWORD"]
graph = Graph(os.environ["NEO4J_URI"], auth=auth, name=os.environ["NEO4J_DATABASE"])
for tie in graph.match(r_type="SIMILAR_TO").order_by("_.score DESC", "a.id", "b.id").limit(10):
    print(tie.start_node["id"], tie.end_node["id"], f"{tie['score']:.3f}")
