# A change to one file can break another, so the hook checks the whole project. For a project in a
# subfolder, give that folder as `args`.
- id: gdlore
  name: gdlore check
  description: Checks a Godot 4 project with gdlore's rules and Godot's own compilers. Needs gdlore on PATH.
  entry: gdlore check
  language: system
  pass_filenames: false
  # Deleting or renaming an asset breaks scenes too, and pre-commit does not list deleted files.
  always_run: true
