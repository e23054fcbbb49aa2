; The same rules as labelling.kb.

(deftemplate corner (slot id) (slot shape))
(deftemplate allows (slot shape) (slot option) (slot arm) (slot label))
(deftemplate opposite (slot here) (slot there))
(deftemplate line (slot corner) (slot arm) (slot other) (slot other_arm))
(deftemplate known (slot corner) (slot arm) (slot label))
(deftemplate reading (slot corner) (slot option) (slot arm) (slot label))
(deftemplate struck (slot corner) (slot option))

(defrule propose (declare (salience 3))
  (corner (id ?corner) (shape ?shape))
  (allows (shape ?shape) (option ?option) (arm ?arm) (label ?label))
  =>
  (assert (reading (corner ?corner) (option ?option) (arm ?arm) (label ?label))))

(defrule strike (declare (salience 2))
  (struck (corner ?corner) (option ?option))
  ?reading <- (reading (corner ?corner) (option ?option))
  =>
  (retract ?reading))

(defrule contradicted (declare (salience 1))
  (known (corner ?corner) (arm ?arm) (label ?label))
  (reading (corner ?corner) (option ?option) (arm ?arm) (label ~?label))
  =>
  (assert (struck (corner ?corner) (option ?option))))

(defrule unsupported
  (reading (corner ?corner) (option ?option) (arm ?arm) (label ?label))
  (line (corner ?corner) (arm ?arm) (other ?other) (other_arm ?other_arm))
  (opposite (here ?label) (there ?there))
  (not (reading (corner ?other) (arm ?other_arm) (label ?there)))
  =>
  (assert (struck (corner ?corner) (option ?option))))
