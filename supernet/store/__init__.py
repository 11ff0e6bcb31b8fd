"""The only code that talks to Neo4j: local server, schema, writing, projecting, write-back."""
