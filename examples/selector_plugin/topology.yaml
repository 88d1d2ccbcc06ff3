# cmake -S . -B build && cmake --build build && millrace run topology.yaml
name: fields
plugins: [build/libfields.so]
spouts:
  - {id: lines, type: file, path: lines.txt, format: lines}
bolts:
  - id: fields
    type: select
    Ruleset:
      - {Name: all, ClassName: com.example.Fields, SelectorArgument: ","}
  - {id: out, type: file, path: stdout, format: lines}
streams:
  - {from: lines, to: fields}
  - {from: fields, stream: done, to: out}
