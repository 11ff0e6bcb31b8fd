// The entities most like one, as `similar` wrote them back.
// $id (text): the entity's id
// Bloom: most similar to $id
MATCH (e:Entity {id: $id})-[s:SIMILAR_TO]->(other:Entity)
WHERE s.score IS NOT NULL
RETURN other.id AS entity, other.name AS name, s.score AS score, s.friend AS friend, s.interest AS interest,
       s._owner AS run, [e, s, other] AS scene
ORDER BY run, score DESC, entity
