extends SceneTree
## Runs each `test_` method of the script that extends it. A test fails on a false [method check],
## and on any error in Godot's output that it did not [method expect_error].

const TICK := 1.0 / 30.0

var _failures := 0
var _log := ErrorLog.new()


func _initialize() -> void:
	OS.add_logger(_log)
	await process_frame
	for method: Dictionary in get_method_list():
		var test: String = method.name
		if test.begins_with("test_"):
			var before := _failures
			await call(test)
			for node: Node in root.get_children():
				node.queue_free()
			await process_frame
			check(_log.errors.is_empty(), "unexpected errors: %s" % [_log.errors])
			_log.errors.clear()
			printerr("%s: %s" % [test, "ok" if _failures == before else "FAILED"])
	OS.remove_logger(_log)
	quit(1 if _failures > 0 else 0)


func check(holds: bool, what: String) -> void:
	if not holds:
		_failures += 1
		printerr("failed: ", what)


func check_equal(actual: Variant, expected: Variant) -> void:
	check(actual == expected, "%s is not %s" % [actual, expected])


## Checks that an error with this text has been printed since the last call, and no other.
func expect_error(text: String) -> void:
	var has_text := func(error: String) -> bool: return text in error
	check(_log.errors.any(has_text), "no error with `%s` in %s" % [text, _log.errors])
	_log.errors.clear()


## Lets frames pass until the condition holds. The limit only keeps a failure from hanging.
func until(condition: Callable, what: String) -> bool:
	var deadline := Time.get_ticks_msec() + 60_000
	while not condition.call():
		if Time.get_ticks_msec() > deadline:
			check(false, "timed out waiting for " + what)
			return false
		await process_frame
	return true


class ErrorLog:
	extends Logger

	var errors: Array[String] = []

	func _log_error(
		_function: String,
		_file: String,
		_line: int,
		code: String,
		rationale: String,
		_editor_notify: bool,
		error_type: int,
		_script_backtraces: Array[ScriptBacktrace]
	) -> void:
		if error_type != ERROR_TYPE_WARNING:
			errors.append(code + " " + rationale)
