// The relationships of one type that one source or result wrote, as flat lists.
// $type (text): the relationship type
// $owner (text): the id of a :SupernetSource or a :Run
MATCH (a)-[r:$($type)]->(b)
WHERE r._owner = $owner
RETURN collect(id(a)) AS source, collect(id(b)) AS target, collect(coalesce(r.weight, 1.0)) AS weight,
       collect(id(r)) AS reference
