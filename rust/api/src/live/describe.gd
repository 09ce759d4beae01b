extends MainLoop
## Hands the engine's own descriptions of its classes to gdlore, as JSON.
##
## As a main loop it writes the whole API to api.json. The editor plugin calls describe_class().


func _initialize() -> void:
	var classes: Array[Dictionary] = []
	for name: String in ClassDB.get_class_list():
		classes.append(_class_data(name))
	var api: Dictionary = {
		"build": Engine.get_version_info()["string"],
		"classes": classes,
		"docs": _docs(),
		"settings": ProjectSettings.get_property_list(),
	}
	FileAccess.open("res://api.json", FileAccess.WRITE).store_string(JSON.stringify(api, "", false))


func _process(_delta: float) -> bool:
	return true


static func describe_class(name: String) -> String:
	return JSON.stringify(_class_data(name), "", false)


static func _class_data(name: String) -> Dictionary:
	var methods: Array[Dictionary] = ClassDB.class_get_method_list(name, true)
	for method: Dictionary in methods:
		var defaults: PackedStringArray = []
		for value: Variant in method["default_args"]:
			defaults.append(var_to_str(value))
		method["default_args"] = defaults
	var properties: Array[Dictionary] = ClassDB.class_get_property_list(name, true)
	for property: Dictionary in properties:
		property["setter"] = ClassDB.class_get_property_setter(name, property["name"])
		property["getter"] = ClassDB.class_get_property_getter(name, property["name"])
	var constants: Array[Dictionary] = []
	for constant: String in ClassDB.class_get_integer_constant_list(name, true):
		var enumeration: String = ClassDB.class_get_integer_constant_enum(name, constant, true)
		var data: Dictionary = {
			"name": constant,
			"value": str(ClassDB.class_get_integer_constant(name, constant)),
			"enumeration": enumeration,
			"is_bitfield": ClassDB.is_class_enum_bitfield(name, enumeration, true),
		}
		constants.append(data)
	# Only a running editor makes editor classes, so elsewhere the answer would always be no.
	var is_editor_class: bool = ClassDB.class_get_api_type(name) == ClassDB.API_EDITOR
	return {
		"name": name,
		"parent": ClassDB.get_parent_class(name),
		"instantiable": null if is_editor_class else ClassDB.can_instantiate(name),
		"methods": methods,
		"properties": properties,
		"signals": ClassDB.class_get_signal_list(name, true),
		"constants": constants,
	}


## The classes in the editor's doc cache, or none if there is no cache from this very build.
func _docs() -> Array:
	var version: Dictionary = Engine.get_version_info()
	var file: String = "editor_doc_cache-%d.%d.res" % [version["major"], version["minor"]]
	var beside_editor: String = OS.get_executable_path().get_base_dir()
	var folders: PackedStringArray = [
		OS.get_cache_dir().path_join("godot"),
		OS.get_cache_dir().path_join("Godot"),
		beside_editor.path_join("editor_data/cache"),
		beside_editor.path_join("../../../editor_data/cache"),
	]
	for folder: String in folders:
		if not FileAccess.file_exists(folder.path_join(file)):
			continue
		var cache: Resource = ResourceLoader.load(folder.path_join(file))
		if cache and str(cache.get_meta("version_hash", "")).begins_with("%d/" % version.hash()):
			return cache.get_meta("classes", [])
	return []
