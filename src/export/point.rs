//! A place in a picture, on paper or on screen. `y` grows downward.

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

impl Point {
    pub fn new(x: f64, y: f64) -> Point {
        Point { x, y }
    }

    pub fn shifted(self, x: f64, y: f64) -> Point {
        Point::new(self.x + x, self.y + y)
    }

    pub fn toward(self, other: Point, share: f64) -> Point {
        self.shifted((other.x - self.x) * share, (other.y - self.y) * share)
    }

    pub fn distance(self, other: Point) -> f64 {
        (other.x - self.x).hypot(other.y - self.y)
    }

    pub fn distance_to_segment(self, from: Point, to: Point) -> f64 {
        let (x, y) = (to.x - from.x, to.y - from.y);
        let share = ((self.x - from.x) * x + (self.y - from.y) * y) / (x * x + y * y).max(f64::MIN_POSITIVE);
        self.distance(from.toward(to, share.clamp(0.0, 1.0)))
    }

    pub fn angle_to(self, other: Point) -> f64 {
        (other.y - self.y).atan2(other.x - self.x)
    }

    /// Goes `ahead` in that direction, and then `aside` to the right.
    pub fn moved(self, angle: f64, ahead: f64, aside: f64) -> Point {
        let (sin, cos) = angle.sin_cos();
        self.shifted(ahead * cos - aside * sin, ahead * sin + aside * cos)
    }
}
