//! The routers of the clients that arrive through `tabreins relay`.

use std::{cell::RefCell, collections::HashMap, rc::Rc};

use tabreins_core::relay::Router;
use tabreins_protocol::wire::{ClientId, Door, ToHost};

use super::NativeDoor;

#[derive(Default)]
pub struct Relays(RefCell<HashMap<ClientId, Rc<Router>>>);

impl Relays {
    /// A client's first message starts its router.
    pub fn receive(&self, door: &NativeDoor, client: ClientId, text: &str) {
        if let Some(router) = self.0.borrow().get(&client) {
            return router.receive(text);
        }
        let (native_host, client_id) = (door.native_host.clone(), client.clone());
        let say = move |text| native_host.send(&ToHost::Cdp { client_id: client_id.clone(), text });
        match door.engine.relay((client.clone(), Door::Relay), door.debugger.clone(), say.clone()) {
            Ok(router) => self.0.borrow_mut().entry(client).or_insert(router).receive(text),
            Err(_) => say(None),
        }
    }

    pub fn leave(&self, client: &ClientId) {
        let router = self.0.borrow_mut().remove(client);
        router.inspect(|router| router.close());
    }
}
