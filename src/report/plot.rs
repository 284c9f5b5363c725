//! The parts that all drawings share.

use maud::{Markup, html};

use super::scale::{Scale, Tick};

/// The width of a drawing that fills the page.
pub const WIDTH: f64 = 900.0;

/// A drawing, with a description for those who cannot see it.
pub fn svg(description: &str, (width, height): (f64, f64), content: Markup) -> Markup {
    html! { svg viewBox={ "0 0 " (width) " " (height) } role="img" aria-label=(description) { (content) } }
}

/// A drawing above its numbered caption.
pub fn figure(drawing: Markup, caption: Markup) -> Markup {
    html! { figure { (drawing) figcaption { (caption) } } }
}

/// The path through some points.
pub fn line(points: impl IntoIterator<Item = (f64, f64)>) -> String {
    let step = |(index, (x, y))| format!("{}{x},{y}", if index == 0 { 'M' } else { ' ' });
    points.into_iter().enumerate().map(step).collect()
}

/// The rectangle between two scales.
#[derive(Clone, Copy)]
pub struct Frame {
    pub x: Scale,
    pub y: Scale,
}

impl Frame {
    pub fn at(&self, x: f64, y: f64) -> (f64, f64) {
        (self.x.at(x), self.y.at(y))
    }

    pub fn top(&self) -> f64 {
        self.y.from.min(self.y.to)
    }

    pub fn bottom(&self) -> f64 {
        self.y.from.max(self.y.to)
    }

    pub fn left(&self) -> f64 {
        self.x.from.min(self.x.to)
    }

    pub fn right(&self) -> f64 {
        self.x.from.max(self.x.to)
    }

    /// Upright grid lines, with their labels and a title below.
    pub fn bottom_axis(&self, ticks: &[Tick], title: &str) -> Markup {
        let (top, bottom) = (self.top(), self.bottom());
        html! {
            path.grid d={ @for (x, _) in ticks { "M" (x) "," (top) "V" (bottom + 4.0) } } {}
            path.axis d={ "M" (self.left()) "," (bottom) "H" (self.right()) } {}
            g.tick text-anchor="middle" { @for (x, label) in ticks { text x=(x) y=(bottom + 16.0) { (label) } } }
            @if !title.is_empty() { text.title x=((self.left() + self.right()) / 2.0) y=(bottom + 35.0) { (title) } }
        }
    }

    /// Level grid lines, with their labels and a title to the left.
    pub fn left_axis(&self, ticks: &[Tick], title: &str) -> Markup {
        let left = self.left();
        html! {
            path.grid d={ @for (y, _) in ticks { "M" (left - 4.0) "," (y) "H" (self.right()) } } {}
            g.tick text-anchor="end" { @for (y, label) in ticks { text x=(left - 7.0) y=(y) dy="3.5" { (label) } } }
            @if !title.is_empty() {
                text.title transform="rotate(-90)" x=(-(self.top() + self.bottom()) / 2.0) y="14" { (title) }
            }
        }
    }
}
