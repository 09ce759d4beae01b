@tool
extends EditorPlugin
## Ties gdlore's dock and server to the plugin's checkbox. The work is done by the library in bin/.

const Loader: GDScript = preload("loader.gd")

var _host: Node


func _enter_tree() -> void:
	var problem: String = Loader.load_library()
	if not problem.is_empty():
		push_error(problem)
		return
	Loader.restore_run_bits()
	_host = ClassDB.instantiate(&"GdloreHost")
	add_child(_host)


func _exit_tree() -> void:
	if _host != null:
		_host.free()


func _run_scene(_scene: String, arguments: PackedStringArray) -> PackedStringArray:
	if _host == null:
		return arguments
	var added: PackedStringArray = _host.call(&"game_arguments")
	return added + arguments
