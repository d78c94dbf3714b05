//! A bake as a picture: the capsules over the surface that they stand for.

use foreshock::Vec3;

use super::{Baked, STILLS, Still};

/// The side of one view, in pixels.
const CELL: f32 = 190.0;
const LABEL: f32 = 22.0;
const LEGEND_COLUMNS: usize = 8;

/// A point's distance to the right of the origin: from the side, and from the front.
const VIEWS: [fn(Vec3) -> f32; 2] = [|it| it.x, |it| -it.z];

/// Steps of the golden angle keep neighbours apart in hue.
fn colour(part: usize) -> String {
    format!("hsl({},70%,45%)", part * 137 % 360)
}

impl Baked {
    /// An SVG with a row for the rest pose and for each clip. A row has four moments from the side,
    /// where the model should face right, and the same from the front.
    pub fn to_svg(&self) -> String {
        let clips = self
            .clips
            .iter()
            .map(|it| (it.name.as_str(), it.stills.as_slice()));
        let rest = ("at rest", std::slice::from_ref(&self.rest));
        let rows: Vec<_> = [rest].into_iter().chain(clips).collect();
        let width = CELL * (2 * STILLS) as f32;
        let legend = LABEL * (1 + self.parts.len().div_ceil(LEGEND_COLUMNS)) as f32;
        let height = legend + rows.len() as f32 * (CELL + LABEL);
        let surface = rows.iter().flat_map(|it| it.1).flat_map(|it| &it.surface);
        let reach = surface.map(|it| it.y.max(2.0 * it.x.abs()).max(2.0 * it.z.abs()));
        let scale = 0.9 * CELL / reach.fold(self.height, f32::max);

        // Every name has been through `plain_name`, so none needs escaping.
        let mut svg = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
             font-family=\"sans-serif\" font-size=\"14\" stroke-linecap=\"round\">\n\
             <rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n\
             <text x=\"8\" y=\"16\">{:.2} m high. On the left it should face right, and on the right \
             it should face you. Dots are its surface.</text>\n",
            self.height
        );
        for (index, name) in self.parts().enumerate() {
            let x = 8.0 + (index % LEGEND_COLUMNS) as f32 * CELL;
            let y = 16.0 + LABEL * (1 + index / LEGEND_COLUMNS) as f32;
            svg += &format!(
                "<text x=\"{x}\" y=\"{y}\" fill=\"{}\">■ {name}</text>\n",
                colour(index)
            );
        }
        for (row, (name, stills)) in rows.into_iter().enumerate() {
            let top = legend + row as f32 * (CELL + LABEL);
            let floor = top + LABEL + 0.95 * CELL;
            svg += &format!(
                "<text x=\"8\" y=\"{}\" font-weight=\"bold\">{name}</text>\n\
                 <path d=\"M0 {floor}H{width}\" stroke=\"#bbb\"/>\n",
                top + 18.0
            );
            for (view, across) in VIEWS.into_iter().enumerate() {
                for (moment, still) in stills.iter().enumerate() {
                    let middle = ((view * STILLS + moment) as f32 + 0.5) * CELL;
                    let place = |it: Vec3| {
                        format!(
                            "{:.1} {:.1}",
                            middle + across(it) * scale,
                            floor - it.y * scale
                        )
                    };
                    svg += &self.draw(still, scale, &place);
                }
            }
        }
        svg + "</svg>\n"
    }

    /// From any side, a capsule looks like a line with round ends.
    fn draw(&self, still: &Still, scale: f32, place: &dyn Fn(Vec3) -> String) -> String {
        let parts = self.parts.iter().zip(&still.frame).enumerate();
        let capsules = parts.map(|(index, ((_, radius), [a, b]))| {
            format!(
                "<path d=\"M{}L{}\" stroke=\"{}\" stroke-width=\"{:.1}\" opacity=\"0.45\"/>\n",
                place(*a),
                place(*b),
                colour(index),
                2.0 * radius * scale
            )
        });
        let dots: String = still
            .surface
            .iter()
            .map(|it| format!("M{}h0", place(*it)))
            .collect();
        capsules.collect::<String>()
            + &format!("<path d=\"{dots}\" stroke=\"#222\" stroke-width=\"1.2\"/>\n")
    }
}
