// Every relationship of one type, with all of its properties.
// $type (text): the relationship type
MATCH (a)-[r:$($type)]->(b)
RETURN collect(id(a)) AS source, collect(id(b)) AS target, collect(coalesce(r.weight, 1.0)) AS weight,
       collect(properties(r)) AS properties
