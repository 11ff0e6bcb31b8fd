// Where a result came from: its analysis, options and seed, and the files behind its inputs.
// $run (text): the result's name, which is also `_owner` on all that it wrote
MATCH (run:Run {id: $run})
RETURN run.analysis AS analysis, run.parameters AS parameters, run.seed AS seed, run.version AS version,
       run.stale AS stale, run.inputs AS inputs,
       COLLECT {
         MATCH (s:SupernetSource) WHERE s.id > ''
           AND (s.kind + ':' + s.name IN run.inputs OR (s.kind = 'relation' AND s.name IN run.inputs)
                OR (s.kind = 'nodes' AND 'Entity' IN s.labels AND 'attributes' IN run.inputs))
         UNWIND s.files AS file
         RETURN DISTINCT file ORDER BY file
       } AS files,
       run.fingerprint AS fingerprint
