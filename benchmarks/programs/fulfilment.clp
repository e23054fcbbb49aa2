; The same rules as fulfilment.kb.

(deftemplate order (slot id) (slot state))
(deftemplate line (slot order) (slot item) (slot quantity) (slot state))
(deftemplate stock (slot item) (slot quantity))
(deftemplate shipment (slot order))

(defrule reserve (declare (salience 2))
  ?line <- (line (item ?item) (quantity ?wanted) (state wanted))
  ?stock <- (stock (item ?item) (quantity ?held&:(>= ?held ?wanted)))
  =>
  (modify ?line (state reserved))
  (modify ?stock (quantity (- ?held ?wanted))))

(defrule ship (declare (salience 1))
  ?order <- (order (id ?id) (state open))
  (not (line (order ?id) (state wanted)))
  =>
  (modify ?order (state shipped))
  (assert (shipment (order ?id))))

(defrule hold
  ?order <- (order (state open))
  =>
  (modify ?order (state held)))
