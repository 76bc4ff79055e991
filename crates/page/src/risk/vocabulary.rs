//! What pages call things, in English, German, Spanish, French, Portuguese, Japanese and Korean.

use tabreins_protocol::guards::Risk;

use super::phrases::Phrases;

pub struct Verbs {
    pub risk: Risk,
    /// They tell wherever they stand in a name.
    pub plain: Phrases,
    /// These are nouns too, and tell only at the start of a name.
    pub leading: Phrases,
    /// How a sentence says that it is about to happen.
    pub foretold: Phrases,
}

/// Where a name has verbs of two kinds, the earlier kind counts.
pub static VERBS: [Verbs; 5] = [
    Verbs {
        risk: Risk::Pay,
        plain: Phrases::new(
            "pay, buy, donate, place order, place your order, place my order, place the order, submit order, \
             confirm order, confirm your order, complete order, complete your order, complete my order, finish order, \
             send order, complete purchase, complete your purchase, confirm purchase, complete checkout, \
             submit payment, confirm payment, make payment, make a payment, complete payment, send payment, \
             authorize payment, authorise payment, approve payment, schedule payment, process payment, send money, \
             confirm transfer, make transfer, submit transfer, confirm booking, complete booking, confirm reservation, \
             place bid, confirm bid, start subscription, start my subscription, issue refund, \
             bezahlen, zahlen jetzt, jetzt zahlen, kaufen, bestellen, spenden, überweisen, buchen, zahlungspflichtig, \
             kostenpflichtig, bestellung abschicken, bestellung absenden, bestellung aufgeben, bestellung abschließen, \
             bestellung bestätigen, kauf abschließen, zahlung bestätigen, zahlung ausführen, überweisung ausführen, \
             pagar, comprar, donar, transferir, realizar pedido, realizar el pedido, confirmar pedido, confirmar el pedido, \
             hacer pedido, finalizar pedido, finalizar compra, confirmar compra, confirmar pago, realizar pago, \
             confirmar reserva, payer, acheter, commander, faire un don, passer la commande, passer commande, \
             valider la commande, valider ma commande, confirmer la commande, confirmer le paiement, valider le paiement, \
             effectuer le virement, valider le virement, confirmer le virement, doar, fazer pedido, concluir pedido, \
             concluir compra, confirmar pagamento, efetuar pagamento, fazer pix, \
             支払う, 支払, 支払いを確定, 購入, 注文, 決済, 送金, 振込, 振り込む, 寄付, 買う, 予約を確定, \
             결제, 구매, 주문, 송금, 이체, 기부, 예약하기",
        ),
        leading: Phrases::new(
            "purchase now, purchase for, order now, order for, book now, book for, transfer, wire, withdraw, refund, \
             charge, bid, upgrade now, upgrade to, upgrade plan, subscribe for, renew, top up, sell, rent, preorder, \
             pre order, reservar, réserver, zahlen, retirar fondos, sacar",
        ),
        foretold: Phrases::new(
            "be charged, be billed, be debited, will charge, belastet, abgebucht, se cobrará, se te cobrará, se le cobrará, \
             sera débité, serez débité, sera débitée, será cobrado, será cobrada, 請求されます, 課金されます, 청구됩니다, 결제됩니다",
        ),
    },
    Verbs {
        risk: Risk::Delete,
        plain: Phrases::new(
            "delete, remove, erase, destroy, purge, wipe, terminate, uninstall, deactivate, unpublish, to trash, to bin, \
             to the trash, empty trash, empty bin, empty the trash, empty spam, empty folder, discard draft, close account, \
             close my account, close your account, cancel account, cancel my account, cancel subscription, \
             cancel my subscription, cancel membership, cancel plan, cancel order, cancel my order, cancel booking, \
             cancel reservation, drop table, drop database, factory reset, clear history, clear all data, clear data, \
             löschen, entfernen, vernichten, kündigen, stornieren, papierkorb leeren, in den papierkorb, konto schließen, \
             eliminar, borrar, suprimir, quitar, vaciar papelera, vaciar la papelera, a la papelera, cerrar cuenta, \
             cancelar suscripción, cancelar pedido, supprimer, effacer, détruire, résilier, vider la corbeille, à la corbeille, \
             fermer le compte, annuler la commande, excluir, apagar, remover, deletar, esvaziar lixeira, para a lixeira, \
             encerrar conta, cancelar assinatura, 削除, 消去, 退会, 解約, 空にする, ゴミ箱に移動, ごみ箱に移動, \
             삭제, 제거, 탈퇴, 해지, 지우기, 비우기, 휴지통으로 이동",
        ),
        leading: Phrases::new("retirer"),
        foretold: Phrases::new(
            "be deleted, be removed, be erased, be destroyed, permanently, irreversible, cannot be undone, can't be undone, \
             can not be undone, gelöscht, unwiderruflich, endgültig, nicht rückgängig, se eliminará, se eliminarán, \
             se borrará, se borrarán, no se puede deshacer, permanentemente, sera supprimé, sera supprimée, \
             seront supprimés, seront supprimées, définitivement, será excluído, será excluída, serão excluídos, \
             não pode ser desfeita, irreversível, 削除されます, 元に戻せません, 取り消せません, 삭제됩니다, 되돌릴 수 없, 취소할 수 없",
        ),
    },
    Verbs {
        risk: Risk::Access,
        plain: Phrases::new(
            "invite, revoke, authorize, authorise, unshare, transfer ownership, transfer repository, make public, \
             make private, make it public, make visible, make hidden, leave team, leave group, leave organization, \
             leave organisation, leave workspace, unlink user, give access, allow access, anyone with the link, \
             einladen, teilen, freigeben, widerrufen, autorisieren, öffentlich machen, zugriff gewähren, zugriff erlauben, \
             invitar, revocar, autorizar, compartir, hacer público, dar acceso, conceder acceso, permitir acceso, \
             inviter, révoquer, partager, rendre public, donner accès, accorder l'accès, autoriser l'accès, \
             convidar, revogar, compartilhar, tornar público, dar acesso, conceder acesso, permitir acesso, \
             招待, 共有, 権限を付与, アクセスを許可, 초대, 공유, 권한 부여, 액세스 허용",
        ),
        leading: Phrases::new("share, grant, ban, promote, demote, kick, block user, suspend"),
        foretold: Phrases::new(
            "will have access, will get access, will lose access, wants to access, wants access, be able to access, \
             be made public, become public, visible to everyone, visible to anyone",
        ),
    },
    Verbs {
        risk: Risk::Publish,
        plain: Phrases::new(
            "publish, deploy, retweet, repost, go live, merge pull request, merge commit, confirm merge, squash and merge, \
             rebase and merge, submit review, submit comment, submit post, submit answer, \
             veröffentlichen, posten, publicar, desplegar, publier, déployer, poster le, poster un, postar, implantar, \
             公開, 投稿, ポスト, デプロイ, 게시, 발행, 배포, 공개, 올리기",
        ),
        leading: Phrases::new("post, tweet, merge"),
        foretold: Phrases::new(
            "be published, be posted, veröffentlicht, se publicará, sera publié, será publicado, 公開されます, 게시됩니다",
        ),
    },
    Verbs {
        risk: Risk::Send,
        plain: Phrases::new(
            "send, resend, submit application, submit request, submit report, submit message, submit feedback, \
             senden, absenden, abschicken, versenden, verschicken, enviar, reenviar, mandar, envoyer, renvoyer, \
             送信, 送る, 送付, 보내기, 전송, 발송",
        ),
        leading: Phrases::new(
            "email the, email this, email it, email me, email to, email statement, email invoice, email receipt, email report",
        ),
        foretold: Phrases::new(
            "be sent, gesendet, se enviará, sera envoyé, será enviado, será enviada, 送信されます, 전송됩니다",
        ),
    },
];

/// As the whole name of a button.
pub static PAYING_ALONE: Phrases = Phrases::new("purchase, order, book");

/// As all that an icon suggests.
pub static BIN: Phrases = Phrases::new("trash, trash can, trash alt, trash o, bin, garbage, wastebasket");

/// As the whole name of a button outside a dialog, where "Leave" would be about the page.
pub static SHUTTING_OUT_ALONE: Phrases = Phrases::new(
    "leave, block, verlassen, blockieren, abandonar, bloquear, quitter, bloquer, 退出, ブロック, 나가기, 차단",
);

/// A name's verb may follow one of these.
pub static JOINERS: Phrases = Phrases::new("and, yes, confirm, now, then, und, ja, jetzt, y, sí, et, oui, e, sim");

/// A question's verb may follow one of these.
pub static BEFORE_A_VERB: Phrases = Phrases::new("to, really, and, confirm");

/// A name that starts so turns something down.
pub static DECLINING: Phrases = Phrases::new(
    "cancel, no, not now, don't, do not, never, keep, back, go back, close, dismiss, later, skip, undo, abbrechen, nein, \
     nicht, behalten, zurück, schließen, cancelar, volver, cerrar, annuler, non, ne pas, retour, fermer, não, voltar, fechar, \
     キャンセル, いいえ, しない, 戻る, 閉じる, 취소, 아니요, 안 함, 뒤로, 닫기",
);

/// A name that starts so only shows something.
pub static LOOKING: Phrases =
    Phrases::new("how, what, why, where, when, about, learn, view, show, hide, search, sort, filter, select, help");

/// The whole heading of a shop's basket. Other people may write a heading that only holds such a word.
pub static BASKETS: Phrases = Phrases::new(
    "cart, basket, bag, your cart, your basket, your bag, my cart, my basket, my bag, shopping cart, shopping basket, \
     shopping bag, your shopping cart, warenkorb, ihr warenkorb, dein warenkorb, carrito, tu carrito, cesta, tu cesta, \
     panier, mon panier, votre panier, carrinho, meu carrinho, seu carrinho, カート, ショッピングカート, 장바구니",
);

/// What a risky verb can take without any risk.
pub static TRIFLES: Phrases = Phrases::new(
    "filter, filters, cart, basket, bag, wishlist, wish list, compare, comparison, favorites, favourites, formatting, \
     highlight, remove tag, remove label, remove selection, remove attachment, remove coupon, remove star, remove like, \
     options, deploy keys, delete cell, delete cells, delete the cell, merge cell, merge cells, merge selected, merge down, \
     to back, to front, send backward, send code, resend code, verification code, warenkorb, formatierung, filtro, filtros, \
     carrito, cesta, filtre, filtres, panier, carrinho, フィルタ, カート, 書式, 確認コード, 필터, 장바구니, 서식, 인증번호",
);

/// Names that mean "do it", whatever the form or dialog is for.
pub static AGREEING: Phrases = Phrases::new(
    "ok, okay, yes, confirm, continue, proceed, sure, i'm sure, i am sure, i understand, agree, i agree, accept, allow, \
     approve, do it, go ahead, ja, bestätigen, fortfahren, weiter, zulassen, erlauben, sí, aceptar, confirmar, continuar, \
     permitir, oui, confirmer, continuer, valider, autoriser, sim, prosseguir, はい, 確認, 確定, 続行, 続ける, 許可, 예, 네, 확인, 계속, 허용",
);

/// Beside a price, these agree to pay it.
pub static APPROVING: Phrases = Phrases::new(
    "confirm, approve, bestätigen, genehmigen, confirmar, aprobar, confirmer, approuver, valider, aprovar, 確定, 承認, 승인, 확정",
);

/// Names that end a form without saying what it does.
pub static COMMITTING: Phrases = Phrases::new(
    "submit, save, update, apply, add, create, change, set, generate, done, finish, complete, go, run, execute, subscribe, \
     enable, disable, speichern, übernehmen, aktualisieren, hinzufügen, erstellen, ändern, ausführen, fertig, guardar, \
     actualizar, aplicar, añadir, agregar, crear, cambiar, ejecutar, listo, enregistrer, soumettre, mettre à jour, appliquer, \
     ajouter, créer, modifier, exécuter, terminer, salvar, atualizar, adicionar, criar, alterar, executar, concluir, \
     保存, 更新, 適用, 追加, 作成, 変更, 実行, 完了, 登録, 저장, 적용, 추가, 만들기, 변경, 실행, 완료, 제출, 등록",
);

/// They send a text that is there, and otherwise open a box for one.
pub static ANSWERING: Phrases = Phrases::new(
    "reply, comment, forward, answer, respond, antworten, kommentieren, weiterleiten, responder, comentar, encaminhar, \
     répondre, commenter, transférer, 返信, コメント, 転送, 답장, 댓글, 답글, 전달",
);

pub static DRAFTING: Phrases = Phrases::new(
    "draft, preview, entwurf, vorschau, borrador, brouillon, aperçu, rascunho, 下書き, プレビュー, 임시, 미리보기",
);

pub static CHANGING: Phrases = Phrases::new(
    "add, change, update, set, save, generate, regenerate, create, enable, disable, turn on, turn off, make, reset, assign, enroll, link, \
     hinzufügen, ändern, aktivieren, deaktivieren, erstellen, machen, añadir, agregar, cambiar, activar, desactivar, hacer, crear, \
     ajouter, changer, modifier, activer, désactiver, créer, adicionar, alterar, mudar, ativar, desativar, tornar, criar, \
     追加, 変更, 作成, 発行, 有効にする, 無効にする, にする, 추가, 변경, 생성, 지정",
);

/// What decides who gets in.
pub static ACCESS: Phrases = Phrases::new(
    "access, permission, permissions, role, roles, admin, admins, administrator, superuser, staff status, ownership, new owner, \
     make owner, add user, create user, new user, link user, security key, push mirror, \
     collaborator, collaborators, member, members, visibility, public, publicly, sharing, token, tokens, api key, ssh key, \
     deploy key, two factor, two step, 2 step, security codes, add payee, new payee, add beneficiary, 2fa, forwarding, forward to, forward mail, forward all, recovery, webhook, \
     zugriff, berechtigung, berechtigungen, rolle, mitglied, mitglieder, sichtbarkeit, öffentlich, weiterleitung, \
     acceso, permiso, permisos, rol, administrador, miembro, colaborador, visibilidad, público, reenvío, \
     accès, autorisations, droits, administrateur, membre, collaborateur, visibilité, propriétaire, \
     acesso, permissão, permissões, função, membro, visibilidade, encaminhamento, \
     アクセス, 権限, ロール, 管理者, メンバー, 公開, トークン, 転送先, 액세스, 권한, 역할, 관리자, 멤버, 공개, 토큰",
);

/// As the whole name of a menu's entry, where the menu is about access.
pub static ROLES: Phrases = Phrases::new(
    "owner, admin, administrator, maintainer, editor, member, viewer, guest, read, write, can edit, can view, inhaber, \
     bearbeiter, betrachter, propietario, administrador, lector, propriétaire, administrateur, éditeur, lecteur, \
     proprietário, leitor, オーナー, 管理者, 編集者, 閲覧者, 소유자, 관리자, 편집자, 뷰어",
);

/// With a verb of change, these decide who gets in too.
pub static SIGN_IN_DETAILS: Phrases = Phrases::new(
    "password, passkey, key, keys, totp, email, e mail, passwort, kennwort, contraseña, correo, mot de passe, senha, パスワード, メールアドレス, 비밀번호, 이메일",
);

/// A form that has such a field changes a password, and does not choose a first one.
pub static OLD_PASSWORD: Phrases = Phrases::new(
    "current password, old password, new password, aktuelles passwort, neues passwort, contraseña actual, nueva contraseña, \
     mot de passe actuel, nouveau mot de passe, senha atual, nova senha, 現在のパスワード, 新しいパスワード, 현재 비밀번호, 새 비밀번호",
);

pub static CARD: Phrases = Phrases::new(
    "card number, cardnumber, credit card, debit card, cc number, cc csc, cvc, cvv, cvc2, cvv2, secure payment, card payment, \
     kartennummer, kreditkarte, kreditkartennummer, número de tarjeta, número de la tarjeta, numéro de carte, cryptogramme, \
     número do cartão, カード番号, セキュリティコード, 카드 번호",
);

pub static AMOUNT: Phrases = Phrases::new("amount, betrag, importe, monto, montant, valor, quantia, 金額, 금액");

pub static RECIPIENT: Phrases = Phrases::new(
    "recipient, recipients, payee, beneficiary, iban, account number, to account, cc, bcc, empfänger, destinatario, \
     destinatarios, beneficiario, destinataire, bénéficiaire, favorecido, 宛先, 振込先, 받는 사람, 받는 분, 계좌",
);

/// As the whole name of a field.
pub static TO: Phrases = Phrases::new("to, an, para, à");

/// A text for other people.
pub static MESSAGE: Phrases = Phrases::new(
    "message, comment, reply, review, tweet, your post, new post, answer, feedback, enquiry, inquiry, nachricht, kommentar, antwort, \
     mensaje, comentario, respuesta, commentaire, réponse, mensagem, resposta, メッセージ, コメント, 返信, 本文, 메시지, 댓글, 답장",
);
