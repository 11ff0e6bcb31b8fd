// One page of a label's nodes, by key.
// $label (text): the label
// $after (text, ""): the last id of the page before
// $size (integer, 200000): how many nodes a page holds
MATCH (n:$($label)) WHERE n.id > $after
WITH n ORDER BY n.id LIMIT $size
RETURN collect(id(n)) AS node, collect(n.id) AS id
