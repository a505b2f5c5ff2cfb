//! Each line is a link: its kind and its two files.

use super::{expect, wire};

fn check(archive: &str) {
    let (graph, wiring) = wire(archive);
    let links = wiring.links.iter().map(|link| {
        format!(
            "{:?} {} {}",
            link.kind, graph.project[link.from].path, graph.project[link.to].path
        )
    });
    expect(archive, links.collect());
}

#[test]
fn django_names_modules_templates_and_models_in_strings() {
    check(
        r#"
Dotted shop/settings.py shop/mail.py
Template shop/mail.py shop/templates/mail/hello.html
Association shop/orders.py shop/people.py
-- requirements.txt --
django
-- shop/settings.py --
BACKENDS = ["shop.mail.Sender", "shop.mail.Nothing", "os.path", "example.com"]
-- shop/mail.py --
class Sender:
    template = "mail/hello.html"
    other = "hello.html"
-- shop/templates/mail/hello.html --
-- shop/people.py --
from django.db import models
class Buyer(models.Model): pass
-- shop/orders.py --
from django.db import models
class Order(models.Model):
    buyer = models.ForeignKey("shop.Buyer")
"#,
    );
}

#[test]
fn rails_finds_associations_views_partials_and_globs() {
    check(
        r#"
Route config/routes.rb app/controllers/rooms_controller.rb
Template app/controllers/rooms_controller.rb app/views/rooms/index.html.erb
Template app/views/rooms/index.html.erb app/views/rooms/_row.html.erb
Association app/models/room.rb app/models/category.rb
Glob config/boot.rb lib/extras/a.rb
-- config/routes.rb --
Rails.application.routes.draw { resources :rooms, only: :index }
-- config/boot.rb --
Dir[Rails.root.join("lib/extras/*.rb")].each { |file| require file }
-- lib/extras/a.rb --
-- app/controllers/rooms_controller.rb --
class RoomsController < ActionController::Base; end
-- app/views/rooms/index.html.erb --
<%= render "row" %>
-- app/views/rooms/_row.html.erb --
-- app/models/room.rb --
class Room < ActiveRecord::Base
  has_many :categories
  belongs_to :category, polymorphic: true
end
-- app/models/category.rb --
class Category < ActiveRecord::Base; end
"#,
    );
}

#[test]
fn a_container_joins_an_interface_to_what_it_gives() {
    check(
        "Registration IMail.cs Mail.cs\nGlob web/a.ts web/pages/b.ts\n-- IMail.cs --\ninterface IMail {}\n-- Mail.cs --\nclass Mail : IMail {}\n\
         -- Program.cs --\nservices.AddScoped<IMail, Mail>();\n-- web/a.ts --\nimport.meta.glob('./pages/*.ts')\n-- web/pages/b.ts --\n",
    );
}
