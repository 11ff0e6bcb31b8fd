// The interests that describe a group, as `tag-groups` wrote them back.
// $group (text): the group's id
// Bloom: tags of $group
MATCH (g:Group {id: $group})-[t:TAGGED]->(i:Interest)
WHERE t.score IS NOT NULL
RETURN i.id AS interest, i.name AS name, t.score AS score, t.method AS method, t._owner AS run, [g, t, i] AS scene
ORDER BY run, score DESC, interest
