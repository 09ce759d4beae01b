extends Node
## The score and lives of the current round. Autoloaded as [code]GameState[/code].

signal changed
signal round_ended(won: bool)

const STARTING_LIVES: int = 3

var coins: int = 0
var coins_to_win: int = 0
var lives: int = STARTING_LIVES


func start_round(coins_in_level: int) -> void:
	coins = 0
	coins_to_win = coins_in_level
	lives = STARTING_LIVES
	get_tree().paused = false
	changed.emit()


func collect_coin() -> void:
	coins += 1
	changed.emit()
	if coins == coins_to_win:
		_end_round(true)


func lose_life() -> void:
	lives -= 1
	changed.emit()
	if lives == 0:
		_end_round(false)


func _end_round(won: bool) -> void:
	get_tree().paused = true
	round_ended.emit(won)
