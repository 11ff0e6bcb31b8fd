// The ids and names of the nodes at the ends of projected relationships.
// $label (text): the label that such a node must have
// $nodes (list): internal ids, as `ties` returns them
UNWIND $nodes AS node
MATCH (n) WHERE id(n) = node AND n:$($label)
RETURN collect(node) AS node, collect(coalesce(toStringOrNull(n.id), '')) AS id,
       collect(coalesce(toStringOrNull(n.name), toStringOrNull(n.id), '')) AS name
