@tool
extends EditorPlugin
## Runs the scripts that a test puts in a folder, in turn, and leaves each one's result beside it.

var _folder: String = OS.get_environment("TEST_DRIVER_FOLDER")
var _next: int = 1
var _busy: bool = false


func _process(_delta: float) -> void:
	var path: String = _folder.path_join(str(_next))
	if _busy or _folder.is_empty() or not FileAccess.file_exists(path):
		return
	if EditorInterface.get_resource_filesystem().is_scanning():
		return
	_busy = true
	var script: GDScript = GDScript.new()
	script.source_code = FileAccess.get_file_as_string(path)
	var outcome: Dictionary = {}
	if script.reload() == OK:
		var command: Node = script.new()
		add_child(command)
		outcome["result"] = await command.call(&"run")
	FileAccess.open(path + ".json", FileAccess.WRITE).store_string(JSON.stringify(outcome))
	_next += 1
	_busy = false
