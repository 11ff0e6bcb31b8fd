// The pairs of entities that are tied in several layers.
// $min_layers (integer, 2): the fewest layers
// $limit (integer, 200): the most rows
// Bloom: confirmed ties
MATCH (e:Entity)
CALL (e) {
  MATCH (e)-[r]-(other:Entity)
  WHERE e.id < other.id AND coalesce(r.weight, 1) > 0
  MATCH (l:Layer {type: type(r)})
  WITH other, l, r ORDER BY l.id
  WITH other, collect(DISTINCT l.id) AS layers, collect(r) AS ties
  WHERE size(layers) >= $min_layers
  RETURN other, layers, ties
}
RETURN e.id AS source, other.id AS target, size(layers) AS weight, layers, [e, other] + ties AS scene
ORDER BY weight DESC, source, target
LIMIT $limit
