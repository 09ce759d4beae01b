extends MainLoop
## gdlore's command line, with nothing installed but Godot:
## [code]godot --headless --no-header --path PROJECT -s addons/gdlore/cli.gd -- check[/code]
##
## As a plain MainLoop it runs none of the project's autoloads, and needs no import.

const Loader: GDScript = preload("loader.gd")


func _initialize() -> void:
	var exit_code: int = 2
	var problem: String = Loader.load_library()
	if problem.is_empty():
		var command_line: Object = ClassDB.instantiate(&"GdloreCommandLine")
		exit_code = command_line.call(&"run", OS.get_cmdline_user_args())
	else:
		printerr(problem)
	# Only a SceneTree can set the exit code.
	var tree: SceneTree = SceneTree.new()
	tree.quit(exit_code)
	tree.free()


func _process(_delta: float) -> bool:
	return true
