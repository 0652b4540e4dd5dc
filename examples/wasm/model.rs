//! Thirty years of living on savings. Each iteration starts with fresh memory.

/// The part of Muster's interface that this model uses.
mod muster {
    #[link(wasm_import_module = "muster")]
    unsafe extern "C" {
        pub safe fn input(index: u32) -> f64;
        pub safe fn output(index: u32, value: f64);
        pub safe fn normal() -> f64;
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn simulate() {
    let [mut savings, spending, growth, volatility] = [0, 1, 2, 3].map(|index| muster::input(index));
    for _year in 0..30 {
        savings = (savings - spending).max(0.0) * (growth + volatility * muster::normal()).exp();
    }
    muster::output(0, savings);
    muster::output(1, f64::from(savings == 0.0));
}
