"""The named Cypher queries."""
