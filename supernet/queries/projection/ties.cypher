// Every relationship of one type, as three flat lists.
// $type (text): the relationship type, such as FRIEND or INTERESTED_IN
MATCH (a)-[r:$($type)]->(b)
RETURN collect(id(a)) AS source, collect(id(b)) AS target, collect(coalesce(r.weight, 1.0)) AS weight
