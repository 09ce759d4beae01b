extends CanvasLayer
## Shows coins, lives and the result. It runs while the game is paused, so it handles restarts.

@onready var _coin_count: Label = %CoinCount
@onready var _hearts: HBoxContainer = %Hearts
@onready var _result: Control = %Result
@onready var _headline: Label = %Headline


func _ready() -> void:
	GameState.changed.connect(_on_game_state_changed)
	GameState.round_ended.connect(_on_round_ended)


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed("restart"):
		get_tree().reload_current_scene()


func _on_game_state_changed() -> void:
	_coin_count.text = "%d / %d" % [GameState.coins, GameState.coins_to_win]
	for heart: TextureRect in _hearts.get_children():
		heart.modulate.a = 1.0 if heart.get_index() < GameState.lives else 0.2


func _on_round_ended(won: bool) -> void:
	_headline.text = "You found every coin!" if won else "The slimes got you"
	_result.show()
