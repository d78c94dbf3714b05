// Two-metre tiles with joints, and a light rim along the box's edges.
shader_type spatial;

uniform vec3 color : source_color;
uniform vec3 size;

varying vec3 local;
varying vec3 across;

void vertex() {
	local = VERTEX;
	across = 1.0 - abs(NORMAL);
}

void fragment() {
	vec3 tile = (local + size / 2.0) / 2.0;
	vec3 joint = 1.0 - smoothstep(vec3(0.0), fwidth(tile) + 0.012, abs(fract(tile + 0.5) - 0.5));
	vec3 rim = smoothstep(-0.07 - fwidth(local), vec3(-0.07), abs(local) - size / 2.0);
	float check = mod(dot(floor(tile), round(across)), 2.0);
	float shade = 1.0 - 0.05 * check - 0.16 * min(dot(joint, across), 1.0);
	ALBEDO = mix(color * shade, color * 1.2, min(dot(rim, across), 1.0));
	ROUGHNESS = 0.9;
	SPECULAR = 0.15;
}
