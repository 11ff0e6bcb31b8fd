// All properties of some nodes.
// $label (text): the label
// $ids (list): their ids
UNWIND $ids AS id
MATCH (n:$($label) {id: id})
RETURN collect(properties(n)) AS properties
