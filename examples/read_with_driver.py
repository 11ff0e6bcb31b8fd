"""Read written-back similarities with the official driver.

supernet similar --write
env $(supernet db env) python examples/read_with_driver.py
"""

import os

from neo4j import GraphDatabase

PAIRS = """
MATCH (a:Entity)-[s:SIMILAR_TO]->(b:Entity)
RETURN a.id AS a, b.id AS b, s.score AS score ORDER BY score DESC, a, b LIMIT $limit
"""

auth = os.environ["NEO4J_USERNAME"], os.environ["NEO4J_PASSWORD"]
with GraphDatabase.driver(os.environ["NEO4J_URI"], auth=auth) as driver:
    for a, b, score in driver.execute_query(PAIRS, limit=10, database_=os.environ["NEO4J_DATABASE"]).records:
        print(a, b, f"{score:.3f}")
