//! TypeScript and JavaScript, Python, Go and Rust.

use super::check;

#[test]
fn typescript() {
    check(
        r#"
-- lib.ts --
export interface Shape { area(): number }
export class Base implements Shape { area() { return 0 } self(): this { return this } }
export class Box extends Base { area() { return 1 } open = () => {}; static of() { return new Box() } } // => Box
export class Other { area() {} get() {} }
export async function load(): Promise<Map<string, Box[]>> { return new Map() }
export function first<T>(all: T[]): T { return all[0] }
export const api = { ping() {} }
export default function () {}
-- index.ts --
export { Box as Crate, default } from "./lib"
export * from "outside"
export * from "./lib"
-- use.tsx --
import anonymous, { Crate, Shape, Other, api, first, load, fetcher } from "./index"
function View(props: { onPick: (it: Crate) => void }) {}
function mark(): any {}
interface Route { (all: (it: Other) => void): void; (path: string, ...handlers: ((it: Crate) => void)[]): void }
function serve(route: Route, fallback = load) { // => &load
  route("/", (it) => it.open()) // => Box.open
  fallback() // => ~load
}
class Shop {
  constructor(private crate: Crate) {}
  @mark() // => mark
  async run(shape: Shape, either: Crate | Other, outside: Headers, loose) {
    this.crate.self().open() // => Base.self Box.open
    const all = (await load()).get("a")! // => load
    all.filter((it) => it.open()) // => Box.open
    first(all).area() // => first Box.area
    shape.area() // => Shape.area ~Base.area ~Box.area
    either.area() // => ?Box.area ?Other.area
    outside.get("a"); fetcher.area()
    if (loose instanceof Other) loose.area() // => Other.area
    loose.self() // => ~Base.self
    Crate.of(); api.ping(); anonymous() // => Box.of ping default
    setTimeout(load) // => &load
    { const load = other; load() }
    return <View onPick={(it) => it.open()} /> // => View Box.open
  }
}
"#,
    );
}

#[test]
fn javascript_prototypes_and_assigned_members() {
    check(
        r#"
-- queue.js --
function Queue() {}
Queue.prototype.put = function () { this.grow() } // => Queue.grow
Queue.prototype.grow = function () {}
Queue.empty = function () { return new Queue() } // => Queue
module.exports = Queue
-- use.js --
const Queue = require("./queue")
new Queue().put() // => Queue Queue.put
Queue.empty().grow() // => Queue.empty Queue.grow
"#,
    );
}

#[test]
fn python() {
    check(
        r#"
-- lib.py --
from outside import Model
class Base:
    def __init__(self): self.store = Store() # => Store
    def save(self): pass
    @classmethod
    def make(cls): return cls() # => ~Base
    @property
    def twin(self) -> "Left": ...
class Left(Base):
    def __init__(self): super().__init__() # => Base.__init__
class Right(Base):
    def save(self): pass
class Both(Left, Right): pass
class Mixed(Model, Right): pass
class Store:
    def put(self): pass
    def __enter__(self): return self
class Row(Model):
    def total(self): pass
def traced(f): return f
T = TypeVar("T")
class Pool(Generic[T]):
    def take(self) -> T: ...
    async def __aenter__(self: T) -> T: ...
    def size(self): pass
def same(it: T) -> T: ...
-- use.py --
import lib as l
from lib import *
@traced # => traced
def run(rows: dict[str, list[Row]], text: str, loose):
    Both().save() # => Both Right.save
    Mixed().save() # => Mixed
    l.Left.make().twin.store.put() # => Base.make Store.put
    for key, some in rows.items():
        [row.total() for row in some] # => Row.total
    Row.objects.filter().first().total() # => Row.total
    text.put(); text.strip().total()
    it = Store() # => Store
    it.put() # => Store.put
    it = Row() # => Row
    it.total() # => Row.total
    with Store() as store: store.put() # => Store Store.put
    if isinstance(loose, Store): loose.put() # => Store.put
    pool: Pool[Store] = ...
    same(pool).take().put() # => same Pool.take Store.put
    async with pool as entered: entered.size() # => Pool.size
    def inner(): pass
    inner() # => run.inner
"#,
    );
}

#[test]
fn go() {
    check(
        r#"
-- go.mod --
module x.org/m
-- lib/lib.go --
package lib
type Saver interface { Save() error; Name() string }
type Base struct{}
func (b *Base) Save() error { return nil }
func (b *Base) Name() string { return "" }
type Half struct{}
func (Half) Save() error { return nil }
type User struct { *Base; Friends Users }
type Users []*User
func (u Users) Sort() {}
func Load() (map[string]*User, error) { return nil, nil }
func First[T any](all []T) T { return all[0] }
-- main.go --
package main
import ("os"; "x.org/m/lib")
func run(saver lib.Saver, file *os.File, any interface{}) {
	users, _ := lib.Load() // => Load
	for _, user := range users { user.Save(); user.Friends.Sort() } // => Base.Save Users.Sort
	lib.First([]lib.Half{}).Save() // => First Half.Save
	saver.Save() // => Saver.Save ~Base.Save
	file.Name(); _ = lib.Users(nil)
	switch it := any.(type) { case lib.Half: it.Save() } // => Half.Save
	go func() { register(run) }() // => &run
}
"#,
    );
}

#[test]
fn rust() {
    check(
        r#"
-- Cargo.toml --
[package]
name = "m"
edition = "2021"
-- src/kit.rs --
pub trait Speak { fn word(&self); fn twice(&self) { self.word() } } // => Speak.word ~Dog.word
pub struct Dog { pub name: String }
impl Dog { pub fn new() -> Result<Self, ()> { todo!() } pub fn name(&self) {} pub fn len(&self) {} }
impl Speak for Dog { fn word(&self) {} }
pub struct Pen<T>(pub T);
impl<T> Pen<T> { pub fn each(&self, f: impl Fn(&T)) {} }
impl<T> std::ops::Deref for Pen<T> { type Target = T; fn deref(&self) -> &T { &self.0 } }
pub enum Pet { Dog(Dog), Many { all: Vec<Dog> } }
pub trait Shout { fn shout(&self); }
impl Shout for str { fn shout(&self) {} }
-- src/lib.rs --
mod kit;
use kit::*;
use std::sync::{Arc, Mutex};
fn run<S: Speak>(any: S, pen: Pen<Dog>, pet: Pet, shared: Arc<Mutex<Option<Dog>>>) -> Result<(), ()> {
    let dog = Dog::new()?; // => Dog.new
    dog.word(); dog.twice(); // => Dog.word Speak.twice
    any.word(); // => Speak.word ~Dog.word
    dog.name.len();
    dog.name.shout(); // => ?str.shout
    pen.name(); // => Dog.name
    pen.each(|it| it.len()); // => Pen.each Dog.len
    println!("{:?}", pen.0.len()); // => Dog.len
    if let Some(it) = shared.lock().unwrap().as_ref() { it.name() } // => Dog.name
    match pet {
        Pet::Dog(it) => it.len(), // => Dog.len
        Pet::Many { all } => all.iter().for_each(Dog::name), // => &Dog.name
    }
    Ok(())
}
"#,
    );
}
