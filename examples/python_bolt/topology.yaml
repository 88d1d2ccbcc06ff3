# pip install pystorm; echo to be or not to be | millrace run topology.yaml
name: python-words
spouts:
  - {id: lines, type: file, path: stdin, format: lines}
bolts:
  - id: split
    type: shell
    command: ["${PYTHON:-python3}", split.py]
  - {id: out, type: file, path: stdout, format: lines}
streams:
  - {from: lines, to: split}
  - {from: split, to: out}
