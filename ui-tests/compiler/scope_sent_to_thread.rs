// fix: ::Scope => ::SyncScope
fn main() {
    let scope = assoc_runtime::Scope::new();
    std::thread::spawn(move || drop(scope));
}
