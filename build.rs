//! Cargo does not notice changes in embedded folders by itself.

fn main() {
    for folder in
        ["book", "labs", "src/provider/builtin/guest", "src/provider/builtin/images", "src/web/page", "manifests"]
    {
        println!("cargo::rerun-if-changed={folder}");
    }
}
