//! Java, Kotlin, C#, Ruby, PHP, Elixir, C and C++.

use super::check;

#[test]
fn java() {
    check(
        r#"
-- a/Reader.java --
package a;
public class Reader<T> {
  public static class Text { public void trim() {} }
  public static class Count { public void trim() {} }
  public Text read(String name) { return null; }
  public Count read(int at) { return null; }
  public <U> U as(Class<U> type) { return null; }
  public T next() { return null; }
  public int hashCode() { return 0; }
  public static void check() {}
  public enum Mode { each; public void on() {} }
}
-- a/Visitor.java --
package a;
public interface Visitor<T> { void visit(T it); }
-- b/Use.java --
package b;
import static a.Reader.check;
import static a.Reader.Mode.*;
import a.*;
import java.util.List;
class Use extends Reader<Reader.Text> {
  record Pair(Count left) {}
  Use() { super(); check(); } // => Reader Reader.check
  void each(Visitor<Count> visitor) {}
  void run(List<Pair> pairs, String read, Object any) {
    read("a").trim(); // => Reader.read Reader.Text.trim
    read(1).trim(); // => Reader.read Reader.Count.trim
    next().trim(); // => Reader.next Reader.Text.trim
    as(Count.class).trim(); // => Reader.as Reader.Count.trim
    each.on(); // => Reader.Mode.on
    read.trim(); Reader.class.hashCode();
    for (var pair : pairs) pair.left().trim(); // => Use.Pair.left Reader.Count.trim
    each(it -> it.trim()); // => Use.each Reader.Count.trim
    if (any instanceof Text text) text.trim(); // => Reader.Text.trim
    pairs.stream().map(Pair::left); // => &Use.Pair.left
  }
}
"#,
    );
}

#[test]
fn kotlin() {
    check(
        r#"
-- a/Url.kt --
package a
class Url
  internal constructor(val host: String) {
  var port = 0
  fun port(port: Int) = apply { }
  fun build() {}
  companion object {
    fun String.toUrl(): Url = Url(this) // => Url
  }
}
infix fun Byte.and(mask: Int) = 0
fun Url.show() = this.build() // => Url.build
fun String(vararg points: Int) = ""
-- b/Use.kt --
package a
import a.Url.Companion.toUrl
class Use(private val urls: List<Url>, val make: Maker) {
  fun build() {}
  fun run(any: Any, number: Int) {
    "a".toUrl().port(1).show() // => Url.toUrl Url.port show
    urls.first().apply { build() } // => Url.build
    urls.forEach { it.build() } // => Url.build
    if (any is Url && !any.port(1).equals(1)) build() // => Url.port Use.build
    number and 1
    val names = mutableListOf<String>("")
    make(1) // => ~Maker.invoke
    urls.map(Url::build) // => &Url.build
  }
}
class Maker { operator fun invoke(it: Int) {} }
"#,
    );
}

#[test]
fn csharp() {
    check(
        r#"
-- Shop.csproj --
<Project />
-- Usings.cs --
global using Shop.Core;
-- Core/Cart.cs --
namespace Shop.Core;
public partial class Cart { public List<Item> Items { get; } = new(); public Cart(int size) {} }
public partial class Cart { public virtual Task<Item> Top() => null; }
public class Gift : Cart { public Gift() : base(1) {} public override Task<Item> Top() => null; } // => Cart
public record Item(int Cents) { public void Pay() {} }
public class Result { public void Show() {} }
public class Result<T> { public T Value => default; }
public static class Extensions { public static Item Twice(this Item it) => it; }
-- Hidden.cs --
namespace Other { static class Hidden { public static void Thrice(this Item it) {} } }
-- Use.cs --
namespace Shop.Web;
class Use(Cart cart) {
  async Task Run(Result<Item> result, object any) {
    (await cart.Top()).Twice().Pay(); // => Cart.Top ~Gift.Top Extensions.Twice Item.Pay
    cart?.Items.Where(it => true).First()?.Pay(); // => Item.Pay
    result.Value.Pay(); result.Value.Thrice(); // => Item.Pay
    if (any is not Item item) return;
    item.Pay(); // => Item.Pay
    Cart other = new(2); // => Cart
  }
}
"#,
    );
}

#[test]
fn ruby() {
    check(
        r#"
-- app/models/loud.rb --
module Loud
  def speak = super # => ~Base.speak ~Loud.speak
  module ClassMethods
    def loudest; end
  end
end
-- app/models/base.rb --
class Base
  def speak; end
  def self.build = new # => Base
end
-- app/models/zoo/dog.rb --
module Zoo
  class Dog < Base
    include Loud
    attr_reader :bowl
    def initialize = @bowl = Bowl.new # => Zoo.Bowl
    def eat(speak, &)
      speak
      bowl.fill # => Zoo.Dog.bowl Zoo.Bowl.fill
      wrap speak, &
    end
  end
end
-- app/models/zoo/bowl.rb --
module Zoo
  class Bowl
    def fill; end
  end
end
-- script/tool.rb --
def wrap; end
-- use.rb --
Zoo::Dog.build.speak # => Base.build Loud.speak
Zoo::Dog.loudest # => Loud.ClassMethods.loudest
[Zoo::Bowl.new].each { |it| it.fill } # => Zoo.Bowl Zoo.Bowl.fill
"text".fill
"#,
    );
}

#[test]
fn php() {
    check(
        r#"
-- src/Book.php --
<?php
namespace App\Models;
trait Named { public function name(): static { return $this; } }
class Base { public function save() {} public static function make() { return new static(); } } // => Base
class Book extends Base {
    use Named;
    public $save;
    /** @return Book[] */
    public function others(): array {}
    public function save() { parent::save(); } // => Base.save
}
function helper() {}
-- src/Use.php --
<?php
namespace App;
use App\Models\{Book as Tome};
use function App\Models\helper;
class Shelf {
    public function __construct(private Tome $book) {}
    public function run(\DateTime $time, $any) {
        $this->book->name()->save(); // => Named.name Book.save
        foreach (Tome::make()->others() as $key => $other) { // => Base.make Book.others
            $other->name(); // => Named.name
        }
        $time->name();
        /** @var Tome $found */
        $found = $any;
        $found->others(); helper(); // => Book.others helper
    }
}
"#,
    );
}

#[test]
fn elixir() {
    check(
        r#"
-- lib/web.ex --
defmodule App.Conn do
  def put(conn, key, value \\ nil), do: conn
  def halt(conn), do: conn
end
defmodule App.Web do
  defmacro __using__(_) do
    quote do
      import App.Conn
    end
  end
end
-- lib/page.ex --
defmodule App.Page do
  use App.Web
  alias App.{Conn}
  defdelegate stop(conn), to: Conn, as: :halt # => Conn.halt
  def show(conn, halt) do
    conn |> put(:a) |> Conn.halt # => Conn.put Conn.halt
    put(conn)
    :ets.halt(halt)
    Enum.map([], &title/1) # => &Page.title
  end
  section "a" do
    defp title(_), do: __MODULE__.stop(1) # => Page.stop
  end
end
"#,
    );
}

#[test]
fn c() {
    check(
        r#"
-- include/log.h --
#ifdef __cplusplus
extern "C" {
#endif
#define SIZE(x) (x)
LOG_API void note(const char *, ...);
#ifdef __cplusplus
}
#endif
-- log.c --
static void flush(void) {}
void note(const char *text, ...) { flush(); } // => flush
-- main.c --
#include <log.h>
struct hooks { void (*note)(void); };
static void done(void) {}
int main(void) {
  struct hooks hooks = { .note = done }; // => &done
  TAILQ_FOREACH(it, list, link) { note("a", SIZE(1)); } // => note SIZE
  hooks.note(); flush();
}
"#,
    );
    let graph = crate::tests::graph(
        "-- a.h --\nvoid f(int, ...);\n-- a.c --\nvoid f(int n, ...) {}\n-- b.c --\nvoid g() { f(1, 2); }\n",
    );
    assert_eq!(
        graph.project[crate::Calls::of(&graph).bound[0].callee.file].path,
        "a.c"
    );
}

#[test]
fn cpp() {
    check(
        r#"
-- example.h --
namespace db { class Lock { public: void Hold(); }; }
-- real.h --
namespace db {
class DB_EXPORT Lock { public: Lock(int); void Take(); };
struct Env { virtual Lock* Get() = 0; };
struct Disk : Env { Lock* Get() override; void Sync(); Lock locks[2]; struct Rep; Rep* rep; };
}
-- real.cc --
#include "real.h"
namespace db {
Lock* Disk::Get() { Sync(); locks[0].Take(); } // => Disk.Sync Lock.Take
struct Disk::Rep { Lock* lock; };
void Disk::Sync() { rep->lock->Take(); } // => Lock.Take
}
-- use_test.cc --
#include "real.h"
using namespace db;
class Fixture { void Fill() {} };
void run(std::unique_ptr<Env> env, std::vector<Lock> all) {
  env->Get()->Take(); // => Env.Get ~Disk.Get Lock.Take
  for (auto& it : all) it.Take(); // => Lock.Take
  db::Lock lock(1); // => Lock
}
TEST_F(Fixture, Works) { Fill(); } // => Fixture.Fill
"#,
    );
}
