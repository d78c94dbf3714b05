class_name Teams
## The sides' colours, and the names of their units.

const BLUE := 1
const RED := 2
const SENTRY := 3


static func color_of(team: int) -> Color:
	match team:
		BLUE:
			return Color("3aa7ff")
		RED:
			return Color("ff5a48")
	return Color("c56bff")


static func name_of(unit: ForeshockUnit) -> String:
	var given := unit.get_data("name").get_string_from_utf8()
	return given if given != "" else unit.unit_type.capitalize()
